"""Training the model that finds a page's heading."""
