import os
import subprocess
import sys

from onnx import parser

PROGRAM = "import sys; from ml.models.network import Network; Network(sys.stdin.buffer.read())"
MODEL = '<ir_version: 8, opset_import: ["": 17]> same (float[1] x) => (float[1] y) { y = Identity(x) }'


def test_running_a_network_makes_no_device_id_and_queues_no_report(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("DISABLE_TELEMETRY")}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    model = parser.parse_model(MODEL).SerializeToString()

    subprocess.run([sys.executable, "-c", PROGRAM], input=model, env=environment, check=True)

    assert list(tmp_path.rglob("*")) == []
