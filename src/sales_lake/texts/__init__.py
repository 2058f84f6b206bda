"""CSV files and Excel workbooks as tables of text. It knows how they are laid out, and nothing of sales."""
