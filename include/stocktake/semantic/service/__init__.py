"""`stocktake serve`: the API, the SPARQL endpoint and the proxy."""
