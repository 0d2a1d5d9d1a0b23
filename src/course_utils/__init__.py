"""The package behind the course Clinical Deep Learning. Not for patient care."""

import os
import sys

# TensorFlow reads these once, at import. Its start-up log looks like a fault to a student.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # no faster here, and it logs a notice
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")  # lets worker processes share a GPU
os.environ.setdefault("KERAS_BACKEND", "tensorflow")

# On macOS, torch and XGBoost each load their own OpenMP, and crash once either starts threads:
# https://github.com/dmlc/xgboost/issues/11500. This remedy holds in any order of imports.
if sys.platform == "darwin":
    os.environ.setdefault("OMP_NUM_THREADS", "1")
