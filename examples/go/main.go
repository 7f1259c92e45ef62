// Asks a Convene server for a team.
//
//	buf generate && go run . 127.0.0.1:50051 "Forecast river floods"
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	convene "example/gen/convene/v1"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("Give the server's address and a task.")
	}
	connection, err := grpc.NewClient(os.Args[1], grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	if token := os.Getenv("CONVENE_READER_TOKEN"); token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	request := &convene.FormTeamRequest{Task: os.Args[2], Size: 3}
	response, err := convene.NewConveneServiceClient(connection).FormTeam(ctx, request)
	if err != nil {
		log.Fatal(err)
	}
	if len(response.Teams) == 0 {
		log.Fatal(response.Note)
	}
	for _, member := range response.Teams[0].Members {
		fmt.Printf("%s\t%s\n", member.Id, member.Name)
	}
}
