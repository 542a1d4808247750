package main

func coordSuite(*bench) {}
