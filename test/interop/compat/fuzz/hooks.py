"""Schemathesis reuses values from answers, so it can learn the names of connectors that would dial out."""

import os
import re

import schemathesis

FORBIDDEN = re.compile(os.environ["FORBIDDEN_CLASSES"], re.IGNORECASE)


@schemathesis.hook
def before_call(context, case, kwargs):
    if FORBIDDEN.search(repr(case.body)):
        case.body = {}
