"""Adding and correcting an expert's cases."""
