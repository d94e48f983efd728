import os
import tempfile

# Importing Airflow makes its home folder, which must not be the developer's own.
_HOME = tempfile.TemporaryDirectory()
os.environ["AIRFLOW_HOME"] = _HOME.name
