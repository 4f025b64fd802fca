"""`veery web`: the page in `static/`, and the server behind it."""
