from . import pool

Pool = pool.ThreadPool
