# Build from the repository's root. Compose passes the arguments for the GPU worker.
FROM python:3.12-slim

# Paddle's wheel needs OpenMP; workloads need bubblewrap.
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap libgomp1 \
    && rm -rf /var/lib/apt/lists/*

ARG EXTRAS=cpu,s3,workloads
COPY pyproject.toml README.md LICENSE /source/
COPY apitest /source/apitest
RUN pip install --no-cache-dir "/source[${EXTRAS}]"

# A GPU build of Paddle cannot share an environment with Torch. PIP_ARGUMENTS names the index that it comes from.
ARG PADDLE=
ARG PIP_ARGUMENTS=
ARG PREPARE_ARGUMENTS=
ENV APITEST_PYTHON=${PADDLE:+/opt/executors}
RUN if [ -n "$PADDLE" ]; then \
        python -m venv /opt/paddle \
        && /opt/paddle/bin/pip install --no-cache-dir ${PIP_ARGUMENTS} "$PADDLE" "numpy<2.4" \
        && PIP_NO_CACHE_DIR=1 apitest prepare /opt/executors --python /opt/paddle ${PREPARE_ARGUMENTS}; \
    fi

RUN useradd --create-home apitest
USER apitest
WORKDIR /home/apitest
ENTRYPOINT ["apitest"]
