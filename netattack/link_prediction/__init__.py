"""Link predictors, and the link deletions that hide links from them."""
