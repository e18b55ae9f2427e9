"""The store in Redis: one server, a primary that sentinels watch, or a cluster."""
