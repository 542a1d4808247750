package main

func messages(*bench) {}
