# From the repository's root:
#   docker build -f docker/Dockerfile -t smt-suite .
#   docker build -f docker/Dockerfile -t smt-suite:cuda --target cuda .
# docs/running.md explains the arguments.

ARG BASE=python:3.11-slim

FROM ${BASE} AS core

# Moses' training scripts need Perl. Add any libraries that your own Moses is linked to.
ARG PACKAGES="perl libgomp1"
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${PACKAGES} \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home smt \
    && install -d -o smt /data /var/cache/smt-suite

COPY . /usr/src/smt-suite
ARG EXTRAS=cluster
RUN python3 -m venv /opt/smt-suite \
    && /opt/smt-suite/bin/pip install --no-cache-dir "/usr/src/smt-suite[${EXTRAS}]"

# Each kernel is filed under the processor's name and features. With those fixed, what is
# compiled here is found on any host. USER is for libraries that look up a uid given by --user.
ARG CPU=generic
ENV PATH=/opt/smt-suite/bin:${PATH} \
    NUMBA_CPU_NAME=${CPU} \
    NUMBA_CPU_FEATURES="" \
    NUMBA_CACHE_DIR=/var/cache/smt-suite/numba \
    MPLCONFIGDIR=/var/cache/smt-suite/matplotlib \
    HF_HOME=/var/cache/smt-suite/huggingface \
    MOSES_HOME=/opt/moses \
    USER=smt

# The container may run under any uid, and may add to the caches.
USER 10001
RUN mkdir /tmp/warm "${HF_HOME}" && cd /tmp/warm \
    && sh /usr/src/smt-suite/docker/exercise.sh /usr/src/smt-suite/examples \
    && rm -r /tmp/warm \
    && chmod -R a+rwX /var/cache/smt-suite

WORKDIR /data
ENTRYPOINT ["smt-suite"]
CMD ["--help"]

# PyTorch's wheels for Linux bring the CUDA libraries, and `docker run --gpus` brings the driver.
FROM core AS cuda
ARG TORCH=torch
USER root
# By name, pip keeps the copy that is installed, whose kernels are compiled, and adds the extras.
RUN pip install --no-cache-dir "${TORCH}" "smt-suite[neural,embeddings]"
USER 10001
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM core AS cpu
