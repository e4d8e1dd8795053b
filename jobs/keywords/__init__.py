"""An article's keywords (`choice`), and a keyword's explanation (`evidence`, then `explaining`)."""
