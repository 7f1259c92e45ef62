FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv==0.14.0 && uv venv /opt/convene
ENV VIRTUAL_ENV=/opt/convene UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
# PyTorch's CPU build is gigabytes smaller. For a GPU, name a CUDA build, such as cu130.
ARG TORCH_BACKEND=cpu
COPY pyproject.toml .
RUN uv pip install --torch-backend "$TORCH_BACKEND" --requirements pyproject.toml
COPY . .
RUN uv pip install --no-deps .

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home convene \
    && install --directory --owner convene --group convene --mode 700 /var/lib/convene /var/cache/convene
COPY --from=build /opt/convene /opt/convene
ENV PATH=/opt/convene/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    CONVENE_HOME=/var/lib/convene \
    CONVENE_CACHE=/var/cache/convene \
    NUMBA_CACHE_DIR=/var/cache/convene/compiled \
    HF_HOME=/var/cache/convene/pretrained
USER 10001
WORKDIR /home/convene
EXPOSE 50051 8750
ENTRYPOINT ["convene"]
CMD ["serve", "--host", "0.0.0.0", "--port", "50051", "--web-port", "8750"]
