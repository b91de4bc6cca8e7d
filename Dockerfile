# The TIRA image; docs/tira.md explains it. Layers run from the least to the most often changed.

# Any linux/amd64 image with Python 3.11, venv and libstdc++. PyTorch's wheels bring their own CUDA libraries.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS libraries
ENV VIRTUAL_ENV=/opt/venv PATH=/opt/venv/bin:${PATH} UV_NO_CACHE=1
RUN python3 -m venv /opt/venv && pip install --no-cache-dir uv==0.14.0

# Of this release's builds, only the one for CUDA 12.6 has kernels for the GTX 1080.
ARG TORCH_VERSION=2.13.0
# One of PyTorch's own indexes by name, such as cpu, or the URL of any other.
ARG TORCH_INDEX=cu126
# Bytecode is compiled now because a container cannot keep it, and would compile on every start.
RUN case "${TORCH_INDEX}" in *://*) source=--index ;; *) source=--torch-backend ;; esac \
    && uv pip install --compile-bytecode "${source}" "${TORCH_INDEX}" "torch==${TORCH_VERSION}"

COPY requirements.txt /opt/build/
RUN sed -i "s/^torch==.*/torch==${TORCH_VERSION}/" /opt/build/requirements.txt \
    && uv pip install --compile-bytecode -r /opt/build/requirements.txt
COPY docker/check_kernels.py /opt/build/
RUN python /opt/build/check_kernels.py


# Only the list leaves this stage, so a new model on the same base weights downloads nothing.
FROM libraries AS base-weights-list
ARG MODEL=models
COPY verifier/errors.py /opt/build/verifier/
COPY verifier/runtime/base_models.py /opt/build/verifier/runtime/
COPY docker/list_base_weights.py ${MODEL}/manifest.json /opt/build/
RUN python /opt/build/list_base_weights.py /opt/build/manifest.json > /opt/build/base-weights.txt


FROM libraries
ENV HF_HUB_CACHE=/opt/base-weights
COPY --from=base-weights-list /opt/build/base-weights.txt /opt/build/
RUN HF_HOME=/tmp/hub HF_HUB_DISABLE_UPDATE_CHECK=1 HF_HUB_DISABLE_TELEMETRY=1 \
    xargs --arg-file=/opt/build/base-weights.txt -L 1 hf download \
    && rm -rf /tmp/hub \
    && chmod -R a+rX /opt/base-weights

# A folder in the build context. It takes the place of the shipped model.
ARG MODEL=models
COPY --chmod=755 ${MODEL}/manifest.json ${MODEL}/*.safetensors /opt/verifier/models/

COPY --chmod=755 entrypoint.sh /
COPY --chmod=755 pyproject.toml README.md LICENSE /opt/verifier/
COPY --chmod=755 train /opt/verifier/train
COPY --chmod=755 verifier /opt/verifier/verifier
# Editable, so that the model is not copied a second time.
RUN uv pip install --no-deps --editable /opt/verifier && ln -s /entrypoint.sh /usr/local/bin/

# PyTorch would hand some GPU operations to Triton, which needs a C compiler and a newer card than the 1080.
ENV TORCH_DISABLE_NATIVE_JIT=1
# NumPy has little work here, and would start a thread for each of the host's cores.
ENV OPENBLAS_NUM_THREADS=1
ENV HF_HUB_OFFLINE=1 NVIDIA_DRIVER_CAPABILITIES=compute,utility
# There is no USER: only root is sure to be able to write to the output folder that TIRA mounts.
ENTRYPOINT ["/entrypoint.sh"]
