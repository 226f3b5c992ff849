"""The expert in a browser, and behind an HTTP API: routes and pages, with no logic of their own."""
