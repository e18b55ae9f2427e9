"""Which games are served: their revisions, and how replicas follow them."""
