"""What the server checks in an answer before anyone sees it."""
