"""`veery setup`: what veery adds to the settings of other programs, and takes out again."""
