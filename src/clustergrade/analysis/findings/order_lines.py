"""Tables in which a row is an order or a visit, and not the customer whom one means to segment."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from clustergrade.analysis.findings.finding import Finding
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.names import is_person_key
from clustergrade.inputs.text.patterns import is_missing, quoted

# Fewer rows a customer than this are duplicates in a list of customers.
_ROWS_EACH = 1.5
# A column with fewer values than this holds kinds of customer.
_LEAST_CUSTOMERS = 10


def order_lines(table: Table) -> Iterator[Finding]:
    for name in filter(is_person_key, table.columns):
        tally = pc.value_counts(table.columns[name].text())
        counts = tally.field("counts").to_numpy()
        # Guests share an empty key, and are nobody's orders.
        if is_missing(tally[int(counts.argmax())]["values"].as_py()):
            counts = np.delete(counts, counts.argmax())
        if len(counts) >= _LEAST_CUSTOMERS and (each := float(counts.mean())) >= _ROWS_EACH:
            message = (
                f"Each {quoted(name)} has {each:,.1f} rows on average, so these are groups of "
                f"rows, such as order lines, and not of the {len(counts):,} customers. To segment "
                "customers, first sum the rows up to one each: recency, frequency and spend."
            )
            evidence = {"column": name, "customers": len(counts), "rows_each": each}
            yield Finding("order_lines", (), message, evidence)
            return
