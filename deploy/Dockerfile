# Build from the repository's root. Compose passes the arguments for the GPU worker.
FROM python:3.12-slim

# Paddle's wheel needs OpenMP; workloads need bubblewrap.
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libgomp1 \
    && rm -rf /var/lib/apt/lists/*

ARG EXTRAS=cpu,s3,workloads
# Further arguments for pip, such as the --extra-index-url that current GPU builds of Paddle come from.
ARG PIP_ARGUMENTS=
COPY pyproject.toml README.md LICENSE /source/
COPY apitest /source/apitest
RUN pip install --no-cache-dir ${PIP_ARGUMENTS} "/source[${EXTRAS}]"

RUN useradd --create-home apitest
USER apitest
WORKDIR /home/apitest
ENTRYPOINT ["apitest"]
