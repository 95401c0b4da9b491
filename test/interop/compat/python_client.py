"""Calls one method of kafka-connect-py for each line of JSON on stdin, and prints each result."""

import json
import sys

from kafka_connect import KafkaConnect
from requests import HTTPError

client = KafkaConnect(url=sys.argv[1], auth=sys.argv[2])
for line in sys.stdin:
    method, *arguments = json.loads(line)
    try:
        result = getattr(client, method)(*arguments)
    except HTTPError as error:
        result = {"refused": error.response.status_code}
    print(json.dumps(result), flush=True)
