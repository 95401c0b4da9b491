// Gorse's own REST layer and stores on SQLite, without the trainer and the dashboard.
package main

import (
	"flag"
	"log"

	restful "github.com/emicklei/go-restful/v3"
	"github.com/gorse-io/gorse/config"
	"github.com/gorse-io/gorse/server"
	"github.com/gorse-io/gorse/storage/cache"
	"github.com/gorse-io/gorse/storage/data"
)

func main() {
	dir := flag.String("dir", ".", "folder of the databases")
	port := flag.Int("port", 8088, "loopback port")
	apiKey := flag.String("api-key", "", "key that requests must carry")
	autoInsert := flag.Bool("auto-insert", true, "create the users and items that feedback names")
	flag.Parse()

	dataStore, err := data.Open("sqlite://"+*dir+"/data.db", "")
	check(err)
	check(dataStore.Init())
	cacheStore, err := cache.Open("sqlite://"+*dir+"/cache.db", "")
	check(err)
	check(cacheStore.Init())

	settings := config.GetDefaultConfig()
	settings.Server.APIKey = *apiKey
	settings.Server.AutoInsertUser = *autoInsert
	settings.Server.AutoInsertItem = *autoInsert

	rest := &server.RestServer{
		Config:      settings,
		DataClient:  dataStore,
		CacheClient: cacheStore,
		HttpHost:    "127.0.0.1",
		HttpPort:    *port,
		WebService:  new(restful.WebService),
	}
	rest.StartHttpServer(restful.NewContainer())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
