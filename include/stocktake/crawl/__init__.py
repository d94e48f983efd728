"""Getting pages from shops: polite fetching, finding the products, and the nightly collection."""
