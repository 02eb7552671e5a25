project('consumer', 'c', 'cpp')
executable('app', 'main.cpp', 'work.c', dependencies: dependency('tracy', version: '>=0.11'))
