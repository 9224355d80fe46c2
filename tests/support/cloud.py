"""A new container on Azurite or bucket on MinIO, with a client that shares no code with haul."""

import base64
import hashlib
import hmac
import http.client
import os
import time
import uuid
from dataclasses import dataclass
from email.message import Message
from urllib.parse import quote, urlencode, urlsplit
from xml.etree import ElementTree

import pytest

from support.factory import Factory, merged, reference


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    def texts(self, path):
        return [each.text for each in ElementTree.fromstring(self.body).iterfind(path)]


def exchange(host, method, target, headers, body):
    connection = http.client.HTTPConnection(host)
    try:
        connection.request(method, target, body, headers)
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())
    finally:
        connection.close()


def account_signature(account, key, service, permissions):
    fields = {"sp": permissions, "ss": service, "srt": "sco", "st": ""}
    fields |= {"se": "2100-01-01T00:00:00Z", "sip": "", "spr": "", "sv": "2019-12-12"}
    text = "\n".join([account, *fields.values(), ""])
    digest = hmac.digest(base64.b64decode(key), text.encode(), "sha256")
    given = {name: value for name, value in fields.items() if value}
    return urlencode(given | {"sig": base64.b64encode(digest)})


class Container:
    def __init__(self):
        if self.VARIABLE not in os.environ:
            pytest.skip("it needs the servers that ./dev test and ./dev serve start")
        self.url, self.user, self.key = os.environ[self.VARIABLE].split()
        self.host = urlsplit(self.url).netloc
        self.name = f"c{uuid.uuid4().hex}"
        self.create()

    def request(self, method, key="", query=None, headers=None, body=b""):
        path = f"{urlsplit(self.url).path}/{self.name}" + (f"/{quote(key)}" if key else "")
        query, headers = self.sign(method, path, query or {}, headers or {})
        answer = exchange(self.host, method, f"{path}?{query}", headers, body)
        assert answer.status < 300, answer.body
        return answer

    def put(self, files, folder="in", headers=None):
        for name, content in files.items():
            body = content.encode() if isinstance(content, str) else content
            key = f"{folder}/{name}" if folder else name
            self.request("PUT", key, headers=self.PUTTING | (headers or {}), body=body)

    def files(self, folder="out"):
        """Every object below `folder`, hidden ones too."""
        start = f"{folder}/"
        return {key.removeprefix(start): self.request("GET", key).body for key in self.names(start)}

    def headers(self, key):
        return self.request("HEAD", key).headers

    def at(self, folder=None, file=None):
        """The part of a dataset that puts it here."""
        place = {"type": None, self.CONTAINER_KEY: self.name, "folderPath": folder}
        return {"location": place | {"fileName": file}}

    def address(self, proxy=None):
        return proxy.url + urlsplit(self.url).path if proxy else self.url


class BlobContainer(Container):
    VARIABLE = "HAUL_TEST_AZURITE"
    CONTAINER_KEY = "container"
    METADATA = "x-ms-meta-"
    PUTTING = {"x-ms-blob-type": "BlockBlob"}

    def create(self):
        self.request("PUT", query={"restype": "container"})

    def signature(self, permissions="rwdlac"):
        return account_signature(self.user, self.key, "b", permissions)

    def sign(self, _method, _path, query, headers):
        return "&".join(filter(None, [urlencode(query), self.signature()])), headers

    def names(self, prefix=""):
        query = {"restype": "container", "comp": "list", "prefix": prefix}
        return self.request("GET", query=query).texts("Blobs/Blob/Name")

    def service(self, proxy=None):
        text = f"AccountName={self.user};AccountKey={self.key};BlobEndpoint={self.address(proxy)}"
        return {"type": "AzureBlobStorage", "typeProperties": {"connectionString": text}}


class Bucket(Container):
    VARIABLE = "HAUL_TEST_MINIO"
    CONTAINER_KEY = "bucketName"
    METADATA = "x-amz-meta-"
    PUTTING = {}

    def create(self):
        self.request("PUT")

    def sign(self, method, path, query, headers):
        """Signature version 4."""
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        scope = f"{now[:8]}/us-east-1/s3/aws4_request"
        payload = "UNSIGNED-PAYLOAD"
        headers = headers | {"host": self.host, "x-amz-content-sha256": payload, "x-amz-date": now}
        signed = dict(sorted((name.lower(), value) for name, value in headers.items()))
        query = urlencode(sorted(query.items()), quote_via=quote)
        lines = [f"{name}:{value}" for name, value in signed.items()]
        request = "\n".join([method, path, query, *lines, "", ";".join(signed), payload])
        text = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
        key = f"AWS4{self.key}".encode()
        for part in [*scope.split("/"), text]:
            key = hmac.digest(key, part.encode(), "sha256")
        credential = f"Credential={self.user}/{scope}, SignedHeaders={';'.join(signed)}"
        return query, signed | {
            "Authorization": f"AWS4-HMAC-SHA256 {credential}, Signature={key.hex()}"
        }

    def names(self, prefix=""):
        query = {"list-type": "2", "prefix": prefix}
        return self.request("GET", query=query).texts("{*}Contents/{*}Key")

    def unfinished_uploads(self):
        return self.request("GET", query={"uploads": ""}).texts("{*}Upload/{*}Key")

    def service(self, proxy=None, kind="AmazonS3Compatible"):
        keys = {"accessKeyId": self.user, "secretAccessKey": secure(self.key)}
        return {"type": kind, "typeProperties": {"serviceUrl": self.address(proxy)} | keys}


def secure(text):
    return {"type": "SecureString", "value": text}


def each_cloud():
    """A fixture that gives a container on each server in turn."""
    return pytest.fixture(params=[BlobContainer, Bucket], ids=["blob", "s3"])(
        lambda request: request.param()
    )


def copying(service, reads, writes, **settings):
    """A factory with one copy. A dataset with no type of location is on the service `Cloud`."""
    factory = Factory()
    factory.add_copy(reads, writes, **settings)
    return on_cloud(factory, service)


def on_cloud(factory, service):
    factory.other_services["Cloud"] = service
    for name, dataset in factory.datasets.items():
        if "type" not in dataset["typeProperties"]["location"]:
            cloud = {"linkedServiceName": reference("Cloud", "LinkedService")}
            factory.datasets[name] = merged(dataset, cloud)
    return factory
