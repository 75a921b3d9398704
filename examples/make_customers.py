"""Write customers.csv and next_month.csv: four generated kinds of customer. None of it is real.

It has what real exports have: an identifier, text, a date, skewed amounts and a few gaps.
"""

import numpy as np
import pandas as pd

# Rows, then the typical age, income, orders a year and basket, then the share who shop online.
KINDS = [
    (420, 41, 58_000, 26, 85, 0.45),
    (330, 25, 27_000, 13, 24, 0.90),
    (270, 66, 36_000, 5, 42, 0.15),
    (180, 49, 135_000, 9, 310, 0.60),
]

generator = np.random.default_rng(7)
parts = []
for rows, age, income, orders, basket, online in KINDS:
    part = {
        "age": generator.normal(age, 5, rows).clip(18).round(),
        "income": generator.lognormal(np.log(income), 0.2, rows).round(-2),
        "orders": generator.poisson(orders, rows) + 1,
        "basket": generator.lognormal(np.log(basket), 0.3, rows).round(2),
        "channel": np.where(generator.random(rows) < online, "online", "store"),
    }
    parts.append(pd.DataFrame(part))

table = pd.concat(parts).sample(frac=1, random_state=7).astype({"age": int, "income": "Int64"})
table.insert(0, "customer_id", [f"{number:05}" for number in range(1, len(table) + 1)])
table["region"] = generator.choice(["north", "south", "east", "west"], len(table))
table["joined"] = np.datetime64("2019-01-01") + generator.integers(0, 2000, len(table))
table["income"] = table["income"].mask(generator.random(len(table)) < 0.01)
table.to_csv("customers.csv", index=False)

# A month on, some have left, some have taken up others' habits, and young ones have joined.
habits = ["age", "income", "orders", "basket"]
stayed = table.sample(frac=0.95, random_state=8).reset_index(drop=True)
stayed.loc[:59, habits] = stayed.loc[60:119, habits].set_axis(range(60))
joined = table.query("age < 30").sample(200, random_state=9)
joined["customer_id"] = [f"{number:05}" for number in range(2001, 2201)]
pd.concat([stayed, joined]).to_csv("next_month.csv", index=False)
print(f"Wrote customers.csv with {len(table):,} generated customers, and next_month.csv.")
