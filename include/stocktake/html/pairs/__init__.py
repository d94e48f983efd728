"""Reading name-value pairs from one block of a page, in whichever layout it has."""
