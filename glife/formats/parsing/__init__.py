"""What the readers share: bytes, text, rows of cells, cells on a plane, and telling formats apart."""
