"""A mixture model of the cases, over which unknown facts are averaged."""
