"""Reads a studio's log, predicts it with the director, and scores and charts the predictions.

Start with `log.load_log` and `evaluation.evaluate`.
"""
