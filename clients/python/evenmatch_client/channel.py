"""How both clients connect."""

DEFAULT_ADDRESS = "127.0.0.1:7610"
DEFAULT_TIMEOUT_S = 5.0


def channel_options(address: str) -> list[tuple[str, int]]:
    return [
        # gRPC would otherwise wait up to two minutes to notice that the service is back.
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 1000),
        ("grpc.max_receive_message_length", 64 << 20),
        # It would also send calls for this machine to the proxy in `http_proxy`.
        ("grpc.enable_http_proxy", int(not address.startswith(("127.", "localhost:", "[::1]")))),
    ]
