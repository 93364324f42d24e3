FROM node:22-bookworm-slim AS page
WORKDIR /src/frontend
COPY frontend/package.json frontend/package-lock.json frontend/.npmrc ./
RUN npm ci
COPY frontend/ ./
RUN npm run build

FROM python:3.11-slim-bookworm AS packages
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 VIRTUAL_ENV=/opt/blinktrace
WORKDIR /src
RUN pip install --no-cache-dir uv==0.14.0 && uv venv "$VIRTUAL_ENV"
# Only what serving needs, at the lock's versions: no extras, and with CPU torch no CUDA libraries.
COPY pyproject.toml requirements.txt ./
RUN uv pip install --torch-backend cpu --requirement pyproject.toml --constraint requirements.txt
COPY README.md LICENSE ./
COPY core/ core/
COPY api/ api/
COPY training/ training/
COPY cli/ cli/
COPY --from=page /src/api/blinktrace_api/page/ api/blinktrace_api/page/
RUN uv pip install --no-deps .

FROM python:3.11-slim-bookworm
RUN useradd --create-home --uid 10001 blinktrace
COPY --from=packages /opt/blinktrace /opt/blinktrace
ENV PATH=/opt/blinktrace/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/blinktrace
EXPOSE 8000
# Not through urllib, which would send it to a proxy that the lab has set for the container.
HEALTHCHECK --interval=15s --timeout=5s --start-period=90s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
# All of the container's own addresses. Who can reach them is decided where its port is published.
CMD ["blinktrace", "serve", "--host", "0.0.0.0", "--port", "8000"]
