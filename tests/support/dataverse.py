"""A stand-in for Dataverse's Web API, which follows its published protocol."""

import email
import json
import re
import uuid
from decimal import Decimal
from urllib.parse import parse_qs, quote, unquote, urlsplit
from xml.etree import ElementTree

from support.web import Server

ROOT = "/api/data/v9.2/"
TOKEN = "token-for-dataverse"
ANNOTATION = "@Microsoft.Dynamics.CRM."


def attribute(name, kind, **more):
    valid = dict.fromkeys(["IsValidForRead", "IsValidForCreate", "IsValidForUpdate"], True)
    return {"LogicalName": name, "AttributeType": kind, "AttributeOf": None} | valid | more


def entity(name, plural, attributes, lookups=(), keys=None):
    return {
        "LogicalName": name,
        "EntitySetName": plural,
        "PrimaryIdAttribute": f"{name}id",
        "Attributes": [attribute(f"{name}id", "Uniqueidentifier"), *attributes],
        "Keys": [{"LogicalName": key, "KeyAttributes": of} for key, of in (keys or {}).items()],
        "ManyToOneRelationships": [
            {
                "ReferencingAttribute": source,
                "ReferencedEntity": target,
                "ReferencingEntityNavigationPropertyName": navigation,
            }
            for source, target, navigation in lookups
        ],
    }


ENTITIES = {
    "account": entity("account", "accounts", [attribute("name", "String")]),
    "businessunit": entity("businessunit", "businessunits", [attribute("name", "String")]),
    "team": entity("team", "teams", []),
    "contact": entity(
        "contact",
        "contacts",
        [
            attribute("lastname", "String"),
            attribute("children", "Integer"),
            attribute("statecode", "State"),
            attribute("statecodename", "Virtual", AttributeOf="statecode"),
            attribute("credit", "Money"),
            attribute("donotmail", "Boolean"),
            attribute("isfixed", "ManagedProperty"),
            attribute("birthdate", "DateTime", DateTimeBehavior={"Value": "DateOnly"}),
            attribute("seenon", "DateTime", DateTimeBehavior={"Value": "UserLocal"}),
            attribute("version", "BigInt", IsValidForCreate=False, IsValidForUpdate=False),
            attribute("employerid", "Lookup"),
            attribute("customerid", "Customer"),
            attribute("ownerid", "Owner"),
        ],
        [
            ("employerid", "account", "EmployerId"),
            ("customerid", "account", "customerid_account"),
            ("customerid", "contact", "customerid_contact"),
            ("ownerid", "owner", "ownerid"),
        ],
        {"by_name": ["lastname", "children"]},
    ),
}


def guid(number):
    return str(uuid.UUID(int=number))


def answer(body, status=200):
    return status, {"Content-Type": "application/json"}, json.dumps(body).encode()


class Dataverse(Server):
    """Every query gives `rows`. `writes` gets the requests of each change set that succeeds."""

    def __init__(self):
        super().__init__()
        self.rows = []
        self.queries = []
        self.writes = []
        self.refuses = lambda body: None
        self.ignores_paging = False

    def take(self, request):
        self.received.append(request)
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            sign_in = "https://login.example.invalid/my-tenant/oauth2/authorize"
            return 401, {"WWW-Authenticate": f"Bearer authorization_uri={sign_in}"}, b""
        assert request.headers["OData-Version"] == "4.0"
        url = urlsplit(request.target)
        path = url.path.removeprefix(ROOT)
        if named := re.fullmatch(r"EntityDefinitions\(LogicalName='(\w+)'\)", path):
            unknown = {"error": {"message": f"There is no entity {named[1]}."}}
            return answer(ENTITIES[named[1]]) if named[1] in ENTITIES else answer(unknown, 404)
        if path == "$batch":
            return self._write(request)
        fetch = ElementTree.fromstring(parse_qs(url.query)["fetchXml"][0])
        assert path == ENTITIES[fetch.find("entity").get("name")]["EntitySetName"]
        assert "fetchxmlpagingcookie" in request.headers["Prefer"]
        return answer(self._page(fetch))

    def _page(self, fetch):
        self.queries.append(fetch)
        number, count = int(fetch.get("page", 1)), int(fetch.get("count") or fetch.get("top"))
        start = 0 if self.ignores_paging else (number - 1) * count
        if start > 0 and "paging-cookie" in fetch.attrib:
            cookie = ElementTree.fromstring(fetch.get("paging-cookie"))
            assert (cookie.get("page"), cookie[0].get("note")) == (str(number - 1), "a&b 5%")
            start = int(cookie[0].get("last"))
        page = {"value": [{"@odata.etag": "W/1"} | row for row in self.rows[start : start + count]]}
        if start + count < len(self.rows):
            inner = (
                f'<cookie page="{number}"><id last="{start + count}" note="a&amp;b 5%"/></cookie>'
            )
            cookie = f'<cookie pagenumber="2" pagingcookie="{quote(quote(inner))}"/>'
            page |= {f"{ANNOTATION}morerecords": True, f"{ANNOTATION}fetchxmlpagingcookie": cookie}
        return page

    def _write(self, request):
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        (change_set,) = email.message_from_bytes(head + request.body).get_payload()
        writes, answers = [], []
        for part in change_set.get_payload():
            head, body = part.get_payload(decode=True).decode().split("\r\n\r\n")
            method, url, _ = head.split("\r\n")[0].split(" ")
            row = json.loads(body, parse_float=Decimal)
            part_head = f"--r\r\nContent-Type: application/http\r\nContent-ID: {part['Content-ID']}"
            if reason := self.refuses(row):
                error = json.dumps({"error": {"code": "0x1", "message": reason}})
                refusal = f"{part_head}\r\n\r\nHTTP/1.1 400 Bad Request\r\n\r\n{error}\r\n--r--"
                return 200, {}, refusal.encode()
            writes.append((method, unquote(url.removeprefix(self.url + ROOT)), row))
            answers.append(f"{part_head}\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n\r\n")
        self.writes.append(writes)
        return 200, {}, "".join([*answers, "--r--"]).encode()
