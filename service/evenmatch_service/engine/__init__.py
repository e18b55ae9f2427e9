"""The use cases, put together by `Engine`. They know no protocol, and work on any store."""
