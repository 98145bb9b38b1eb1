FROM python:3.12-slim AS build
WORKDIR /build
RUN python -m venv /opt/doris
# pip compiles bytecode as it installs, which makes start-up several times faster.
COPY requirements.lock .
RUN /opt/doris/bin/pip install --no-cache-dir --require-hashes -r requirements.lock
COPY pyproject.toml .
COPY src src
RUN /opt/doris/bin/pip install --no-cache-dir --no-deps .

FROM python:3.12-slim
RUN useradd --uid 10001 doris && install -d -o doris /data
COPY --from=build /opt/doris /opt/doris
COPY entrypoint.py /opt/entrypoint.py
ENV PATH=/opt/doris/bin:$PATH PYTHONUNBUFFERED=1 DATABASE_URL=sqlite:////data/doris.db
WORKDIR /data
VOLUME /data
EXPOSE 8000
# http.client, unlike urllib, ignores http_proxy.
HEALTHCHECK --interval=10s --timeout=8s --start-period=40s \
    CMD ["python", "-I", "-c", "from http.client import HTTPConnection as C; c = C('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
# Only this step is root: it hands /data to doris, and runs the command as that user.
ENTRYPOINT ["python", "-I", "/opt/entrypoint.py", "doris", "/data"]
CMD ["doris-agent", "serve", "--host", "0.0.0.0", "--port", "8000"]
