"""The published methods: BP alone, the GA alone, and GA-BP, each on a network of fixed structure."""
