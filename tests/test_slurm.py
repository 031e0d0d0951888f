"""A real one-node SLURM cluster. As root, with Debian's slurm-wlm, munge and iproute2:

uv run --extra slurm pytest -m slurm
"""

import re
import socket
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slurm

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.2)
SlurmUser=root
StateSaveLocation=/run/slurm
SlurmdSpoolDir=/run/slurm/spool
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.2 CPUs=2 RealMemory=4000
PartitionName=all Nodes=ALL Default=YES MaxTime=60 State=UP
"""
# In namespaces of its own: no network, no trace in /etc or /run, and the daemons end with it.
CLUSTER = """
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
for place in /run /etc/slurm /etc/munge /var/lib/munge /var/log/munge; do
    mount -t tmpfs -o mode=755 tmpfs $place
done
mkdir -p /run/munge /run/slurm/spool
cp slurm.conf /etc/slurm/slurm.conf
mungekey && munged --force && slurmctld && slurmd
timeout 60 sh -c 'until sinfo -h | grep -q idle; do sleep 1; done'
"$@" &
# Jobs must rely on their specs alone.
timeout 60 sh -c 'until squeue -h | grep -q .; do sleep 0.2; done'
echo "no longer a config" > config.yaml
wait $!
"""
STUDY = """
experiments:
  mine:
    kind: principal_directions
    samples: [20, 80]
    dimension: 10
    covariance: {spikes: [4]}
    method: [pca, examples/robust.py:winsorised]
    replicates: 300
  precise: {kind: eigenvalue_spread, samples: 40, dimension: 10, precision: 0.003}
  own: {kind: custom, samples: 40, dimension: 20, replicates: 300,
    method: examples/papers.py:shrunk, measure: examples/papers.py:loss}
  penguins: {kind: analysis, table: data/penguins.csv}
"""


def test_a_cluster_gives_the_local_results(project):
    project.configure(STUDY)
    project.run()
    local = project.results.rename(project.folder / "local")
    host = socket.gethostname().partition(".")[0]
    project.configure(CONFIG.format(host=host, folder="/run/slurm"), "slurm.conf")
    namespaces = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    snakemake = [
        sys.executable,
        "-m",
        "snakemake",
        "--profile",
        "profiles/slurm",
        "--slurm-init-seconds-before-status-checks",
        "2",
    ]
    script = CLUSTER + "cp /run/slurm/jobs.log ."
    done = subprocess.run(
        [*namespaces, "bash", "-c", script, "-", *snakemake],
        cwd=project.folder,
        env=project.environment,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr
    assert (project.folder / "jobs.log").read_text().count("JobState=COMPLETED") == 11
    tables = [
        path.relative_to(local)
        for path in local.glob("*/*")
        if path.suffix in (".csv", ".parquet", ".tex") and path.name != "timings.csv"
    ]
    assert len(tables) > 10
    for name in tables:
        assert (project.results / name).read_bytes() == (local / name).read_bytes(), name
    assert len(re.findall("report.html", project.page("index.html"))) == 4
