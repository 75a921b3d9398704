"""The stated limits on input, and their refusals."""

# Above a whole transcriptome (about 60,000 genes). Arrays have no such limit: only a table
# pays a price for each column.
MAX_COLUMNS = 100_000
# A table in memory is its text, the cells cut from it, their numbers and the matrix of those.
TABLE_COPIES = 6


def free_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise ValueError(
            f"The table has about {count:,} columns, and the limit is {MAX_COLUMNS:,}. If each "
            "column is really a row, transpose it; otherwise save it as a .npy array."
        )


def check_memory(needed: float, what: str, advice: str) -> None:
    free = free_memory()
    if needed > free:
        raise ValueError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free. {advice}"
        )


def check_unpacked_size(size: float) -> None:
    check_memory(
        size * TABLE_COPIES,
        f"Unpacked, the table is about {size / 1e9:,.1f} GB. Reading it",
        "Use fewer rows, or save the numbers as a .npy array, which is not read into memory.",
    )
