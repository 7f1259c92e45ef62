# Needs Python 3.11 or later. Everything else is installed into .venv on first use.
BIN := .venv/bin
STUBS := .

# Without it, every process would compile all of its imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test faults lint stubs

demo: .venv/ready
	$(BIN)/convene demo

test: .venv/ready
	$(BIN)/pytest --numprocesses=2 --dist=loadgroup --no-loadscope-reorder

faults: .venv/ready
	$(BIN)/pytest tests/faults --kill-points=3 --soak-seconds=600 -rP

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	fresh=$$(mktemp -d) && $(MAKE) -s stubs STUBS=$$fresh && \
		diff -r -x __init__.py -x __pycache__ $$fresh/convene/v1 convene/v1 || \
		{ echo "The gRPC stubs are out of date. Run: make stubs"; exit 1; }

stubs: .venv/ready
	PATH="$(BIN):$$PATH" $(BIN)/python -m grpc_tools.protoc -I proto proto/convene/v1/*.proto \
		--python_out=$(STUBS) --grpc_python_out=$(STUBS) --mypy_out=quiet:$(STUBS) --mypy_grpc_out=quiet:$(STUBS)

.venv/ready: pyproject.toml
	test -x $(BIN)/uv || { python3 -m venv .venv && $(BIN)/pip install --quiet uv==0.14.0; }
	$(BIN)/uv sync --inexact
	touch $@
