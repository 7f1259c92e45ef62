import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from convene.errors import ConveneError
from server.rpc import SERVICE, serving


def test_health_and_reflection(address):
    with grpc.insecure_channel(address) as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=SERVICE))
        assert answer.status == answer.SERVING
        assert SERVICE in ProtoReflectionDescriptorDatabase(channel).get_services()


def test_a_port_in_use_is_refused(institute, address):
    host, port = address.split(":")
    with pytest.raises(ConveneError, match="--port"), serving(institute, host, int(port)):
        pass
