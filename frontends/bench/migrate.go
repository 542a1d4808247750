package main

func migrateSuite(*bench) {}
