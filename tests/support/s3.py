"""A real S3-compatible server, SeaweedFS, on loopback."""

import json
import secrets
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import s3fs

from apitest.service.broker import free_port
from tests.support.servers import program, until


class S3:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="apitest-s3-"))
        self.secret = secrets.token_hex(16)
        keys = [{"accessKey": "tests", "secretKey": self.secret}]
        identity = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = {
            f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        }
        settings = ports | {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "dir": self.folder, "s3.config": "s3.json"}
        settings |= {"master.telemetry": "false", "master.peers": "none", "master.volumeSizeLimitMB": 16}
        settings |= {"s3.port.iceberg": 0, "volume.minFreeSpace": 0, "volume.max": 30}
        settings |= {f"{part}.localSocket": self.folder / f"{part}.sock" for part in ("filer", "s3")}
        self.process = subprocess.Popen(
            [program("weed"), "server", "-s3", *(f"-{name}={value}" for name, value in settings.items())],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        self.env = {"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": self.secret}
        self.env |= {"AWS_EC2_METADATA_DISABLED": "true", "no_proxy": "127.0.0.1"}
        self.files = s3fs.S3FileSystem(
            key="tests",
            secret=self.secret,
            endpoint_url=endpoint,
            use_listings_cache=False,
            config_kwargs={"proxies": {}, "retries": {"total_max_attempts": 1}},
        )
        try:
            until(self._takes_objects, 120, "SeaweedFS's start")
        except BaseException:
            self.close()
            raise

    def _takes_objects(self):
        assert self.process.poll() is None, "SeaweedFS has ended"
        with suppress(Exception):
            self.files.makedirs("bucket", exist_ok=True)
            self.files.pipe_file("bucket/ready", b"yes")
            return True
        return False

    def stop(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)
