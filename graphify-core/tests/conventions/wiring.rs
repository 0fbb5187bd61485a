use crate::check;

#[test]
fn spring_events_and_beans() {
    check(
        r#"
--- Inn.java
package inn;
import org.springframework.context.event.EventListener;
class Visit {}
class Booked extends Visit {}
class Left {}
class Desk {
    void book() { events.publishEvent(new Booked()); } ==> Desk.book > Mailer.confirm; > Audit.onApplicationEvent; > Mailer.count
    @PreAuthorize("@keys.fits('a') and @mailer.isOn()") ==> Desk.open > Keys.fits; > Mailer.isOn
    void open() {}
}
class Mailer {
    @EventListener void confirm(Booked event) {} ==> Mailer.confirm > Booked
    @EventListener void count(Visit event) {} ==> > Visit
    @EventListener(Left.class) void wave() {} ==> > Left
    boolean isOn() {}
}
class Audit implements ApplicationListener<Booked> { public void onApplicationEvent(Booked event) {} } ==> > Booked
@Service("keys") class Keys { boolean fits(String key) {} }"#,
    );
}

#[test]
fn events_and_queues_in_javascript() {
    check(
        r#"
--- names.ts
export const PAID = 'order.paid'
--- orders.ts
import { Queue, Worker } from 'bullmq'
import { PAID } from './names'
const mailQueue = new Queue('mail')
export class Orders {
  constructor(@InjectQueue('audio') private audioQueue: Queue) {}
  pay() {
    this.eventEmitter.emit(PAID) ==> Orders.pay > Orders.paid
    mailQueue.add('welcome', {}) ==> > deliver
    this.audioQueue.add('cut', {}) ==> > Audio.cut
    this.audioQueue.add(kind, {}) ==> > Audio.cut; > Audio.mix
    bus.emit('saved') ==> > deliver
    stream.emit('saved')
  }
  @OnEvent('order.paid') paid() {}
}
@Processor('audio') class Audio { @Process('cut') cut() {} @Process('mix') mix() {} }
function deliver() {}
new Worker('mail', deliver)
bus.on('saved', deliver)"#,
    );
}

#[test]
fn celery_signals_and_settings() {
    check(
        r#"
--- shop/settings.py
import celery, django
PAGE_SIZE = 20
MIDDLEWARE = ["shop.work.Timer"] ==> MIDDLEWARE > Timer
--- shop/work.py
paid = Signal()
class Timer: ...
@shared_task(name="mail")
def mail(): ...
@receiver(paid) ==> thank > paid
def thank(): ...
def pay():
    mail.delay(settings.PAGE_SIZE) ==> pay > mail; pay > PAGE_SIZE
    app.send_task("mail") ==> > mail
    paid.send(sender=None) ==> pay > thank
    socket.send(b"")
--- tests/test_work.py
@patch("shop.work.mail") ==> test_pay > mail
def test_pay(): ..."#,
    );
}

#[test]
fn rails_jobs_and_callbacks() {
    check(
        r#"
--- parcels.rb
class WeighJob
  def perform; end
end
class ParcelsController
  before_action :find, only: [:show], if: :open? ==> ParcelsController > ParcelsController.find; ParcelsController.show > ParcelsController.find; > ParcelsController.open?
  def show
    WeighJob.set(wait: 1).perform_later ==> ParcelsController.show > WeighJob.perform
  end
  def index; end
  private
  def find; end
  def open?; end
end"#,
    );
}

#[test]
fn php_callables_jobs_events_and_facades() {
    let graph = check(
        r#"
--- shop.php
<?php
namespace App;
class Digest { function handle() {} }
class Paid {}
class Thank { function handle($event) {} }
class EventServiceProvider { protected $listen = [Paid::class => [Thank::class]]; } ==> Thank.handle > Paid
class Till { function open() {} }
class TillFacade extends Facade { static function getFacadeAccessor() { return Till::class; } }
function styles() {}
function run() {
    Digest::dispatch(); ==> run > Digest.handle
    dispatch(new Digest()); ==> > Digest.handle
    event(new Paid()); ==> > Thank.handle
    add_action('init', 'styles'); ==> > styles
    do_action('init'); ==> > styles
    usort($all, [Till::class, 'open']); ==> > Till.open
    TillFacade::open();
    $dispatcher->dispatch(new Sent(), Sent::NAME); ==> > Log.onSent
}
class Sent {}
class Log {
    static function getSubscribedEvents() { return [Sent::NAME => 'onSent']; }
    function onSent(Sent $event) {} ==> Log.onSent > Sent
    function other(Sent $event) {}
}"#,
    );
    assert!(
        graph
            .edges()
            .any(|(_, to, edge)| edge.line == 17 && graph[to].name() == "open")
    );
}

#[test]
fn dramatiq_and_rq() {
    check(
        r#"
--- work.py
import dramatiq, rq
@dramatiq.actor(max_retries=1)
def count(): ...
@job("low")
def resize(): ...
def start(queue, socket):
    count.send(1) ==> start > count
    count.send_with_options(delay=5) ==> > count
    queue.enqueue(resize, 1) ==> > resize
    queue.enqueue_in(timedelta(1), resize) ==> > resize
    resize.delay() ==> > resize
    socket.send(count)"#,
    );
}

#[test]
fn messages_through_a_broker() {
    check(
        r#"
--- Mail.java
import org.springframework.amqp.core.*;
class Names { static final String QUEUE = "mail.queue"; static final String KEY = "mail.key"; }
class Config {
    @Bean Queue queue() { return new Queue(Names.QUEUE, true); }
    @Bean Binding binding() { return BindingBuilder.bind(queue()).to(exchange()).with(Names.KEY); }
}
class Mail {
    @RabbitListener(queues = Names.QUEUE) void deliver() {}
    @KafkaListener(topics = {"paid", "sent"}) void note() {}
    void send() {
        rabbitTemplate.convertAndSend("exchange", Names.KEY, body); ==> Mail.send > Mail.deliver
        kafkaTemplate.send("sent", body); ==> > Mail.note
        socket.send("sent", body);
    }
}"#,
    );
}

#[test]
fn a_job_may_be_made_before_it_is_dispatched() {
    check(
        r#"
--- jobs.php
<?php
class Sweep { function handle() {} }
function plan($bus) {
    $job = new Sweep();
    $bus->dispatch($job->delay(5)); ==> plan > Sweep.handle
}"#,
    );
}
