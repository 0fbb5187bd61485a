rootDir: ~/vault
language: en
baseUrl: http://127.0.0.1:8080
model: local
