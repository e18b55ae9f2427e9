"""The `evenmatch` command: the only place that joins the service, client and simulator."""
