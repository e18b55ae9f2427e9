# From the repository's root: docker build -f service/deploy/Dockerfile -t evenmatch .
ARG BASE_IMAGE=docker.io/library/python:3.11.14-slim-bookworm

FROM ${BASE_IMAGE} AS base
# numba keys its cache on the CPU's model. Generic code loads on any machine that runs the image.
ENV PATH=/opt/evenmatch/bin:$PATH \
    NUMBA_CPU_NAME=generic


FROM base AS build
WORKDIR /source
# The dependencies have a layer of their own, which an edit to the source leaves as it is.
COPY pyproject.toml ./
RUN python3 -m venv /opt/evenmatch \
    && python3 -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && pip uninstall --yes pip setuptools \
    && install -D -t /opt/evenmatch/deploy service/deploy/*.py service/deploy/*.sh
# A real server and real play compile each kernel for the types that it is really called with.
RUN NUMBA_CACHE_DIR=/opt/evenmatch/kernels evenmatch demo --deaths 300 --encounters 30


FROM base
COPY --from=build /opt/evenmatch /opt/evenmatch
# numba reads only a cache that it can write to. /dev/shm is writable in a read-only container
# too, and starts empty, so no kernel outlives an upgrade. entrypoint.sh fills it.
ENV NUMBA_CACHE_DIR=/dev/shm/evenmatch-kernels
# The base has no bytecode for the standard library, and a read-only container cannot save any.
RUN useradd --uid 10001 --user-group --home-dir /data --no-create-home evenmatch \
    && install -d -o evenmatch -g evenmatch /data \
    && python3 -c "import evenmatch_service.server.ports, evenmatch_service.cli.main"
# An import is spooled to TMPDIR, and may be larger than memory.
ENV EVENMATCH_HOST=0.0.0.0 \
    TMPDIR=/data \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 7610 7611
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s \
    CMD ["python3", "/opt/evenmatch/deploy/check_health.py"]
ENTRYPOINT ["/opt/evenmatch/deploy/entrypoint.sh"]
CMD ["serve"]
