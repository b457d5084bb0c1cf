"""The program that runs a job's steps on a runner.

It travels there as one zip file with the job inside, so it imports nothing but the standard
library and itself, and it runs on Python 3.8.
"""
