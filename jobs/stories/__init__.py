"""Stories: a sketch of each article, how alike two articles are, and which story a new one joins."""
