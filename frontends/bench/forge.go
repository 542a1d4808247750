package main

func forge(*bench) {}
