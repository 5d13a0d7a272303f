"""Rows of text as a table."""


def table(rows: list[list[str]]) -> str:
    """Align the columns under the first row. A column of figures goes to the right, words to the left."""
    columns = []
    for column in zip(*rows, strict=True):
        figures = all(cell[:1] in "0123456789-" for cell in column[1:])
        width = max(map(len, column))
        columns.append([cell.rjust(width) if figures else cell.ljust(width) for cell in column])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
