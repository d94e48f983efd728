"""HTTP as a good citizen: robots.txt, pace, retries, limits, and the guard on addresses."""
