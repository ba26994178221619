"""Checks real answers, which generated requests seldom earn, against the service's own OpenAPI document.

python conformance.py ORIGIN CALLS

CALLS is a JSON list of [method, path, path parameters, body, status].
"""

import json
import sys

import schemathesis
from schemathesis.checks import CHECKS, load_all_checks

origin, calls = sys.argv[1:]
schema = schemathesis.openapi.from_url(f"{origin}/openapi.json")
schema.validate()
load_all_checks()
checks = CHECKS.get_by_names(["status_code_conformance", "content_type_conformance", "response_schema_conformance"])
for method, path, parameters, body, status in json.loads(calls):
    sent = {} if body is None else {"body": body, "media_type": "application/json"}
    response = schema[path][method].Case(path_parameters=parameters, **sent).call_and_validate(checks=checks)
    assert response.status_code == status, (method, path, response.text)
